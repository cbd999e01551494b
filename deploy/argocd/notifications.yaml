# Reports Argo CD's deployments to Autofix. docs/services.md says how to install it.
# This is a patch for the ConfigMap argocd-notifications-cm.
data:
  service.webhook.autofix: |
    url: https://autofix.example.com
    headers:
      - name: Authorization
        value: Bearer $autofix-token
      - name: Content-Type
        value: application/json

  # Every value passes through toJson, so a quote in a message cannot break the body.
  template.autofix-report: |
    webhook:
      autofix:
        method: POST
        path: /api/incidents
        body: |
          {{- $operation := .app.status.operationState -}}
          {{- $synced := eq $operation.phase "Succeeded" -}}
          {{- $passed := and $synced (eq .app.status.health.status "Healthy") -}}
          {{- $revision := dig "syncResult" "revision" "" $operation -}}
          {{- $commit := dig "metadata" "annotations" "autofix/commit" $revision .app -}}
          {
            {{- if regexMatch "^[0-9a-f]{7,40}$" $commit }}
            "commit": {{ toJson $commit }},
            {{- end }}
            {{- if $passed }}
            "status": "success",
            {{- else if $synced }}
            "stage": "health",
            "message": {{ dig "health" "message" "The application is degraded." .app.status | toJson }},
            {{- else }}
            "stage": "release",
            "message": {{ dig "message" "The sync failed." $operation | toJson }},
            {{- end }}
            "service": {{ dig "metadata" "annotations" "autofix/service" .app.metadata.name .app | toJson }}
          }

  # When a sync ends, the application still has the health of the deployment before it. So health
  # counts once it has changed since the sync, or has been read again a minute or more later.
  # The catalog's on-deployed also accepts a change from before the sync, which is the old health.
  trigger.on-autofix-report: |
    - when: >-
        app.status.operationState != nil
        and app.status.operationState.operation?.sync?.dryRun != true
        and app.status.operationState.phase in ['Error', 'Failed']
      oncePer: app.status.operationState?.startedAt
      send: [autofix-report]
    - when: >-
        app.status.operationState != nil
        and app.status.operationState.operation?.sync?.dryRun != true
        and app.status.operationState.phase == 'Succeeded'
        and app.status.health.status == 'Degraded'
        and (app.status.sync.status == 'Synced' and app.status.health.lastTransitionTime != nil
        and time.Parse(app.status.health.lastTransitionTime).After(time.Parse(app.status.operationState.finishedAt))
        or app.status.reconciledAt != nil
        and time.Parse(app.status.reconciledAt).Sub(time.Parse(app.status.operationState.finishedAt)).Minutes() >= 1)
      send: [autofix-report]
    - when: >-
        app.status.operationState != nil
        and app.status.operationState.operation?.sync?.dryRun != true
        and app.status.operationState.phase == 'Succeeded'
        and app.status.health.status == 'Healthy'
        and (app.status.sync.status == 'Synced' and app.status.health.lastTransitionTime != nil
        and time.Parse(app.status.health.lastTransitionTime).After(time.Parse(app.status.operationState.finishedAt))
        or app.status.reconciledAt != nil
        and time.Parse(app.status.reconciledAt).Sub(time.Parse(app.status.operationState.finishedAt)).Minutes() >= 1)
      send: [autofix-report]
