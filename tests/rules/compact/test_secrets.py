import json

import pytest

from rules.compact.secrets import hide_in_json, hide_in_text
from rules.secrets import Redactor

SECRET_NAMES = [
    "DB_PASSWORD", "PGPASSWORD", "MYSQL_PWD", "SMTP_PASS", "REDIS_AUTH", "apiKey", "STRIPE_KEY",
    "KEY", "SENTRY_DSN", "client-secret", "JWT_SIGNING_KEY_V2", "SECRET_KEY_BASE",
    "ConnectionStrings__Default", "SLACK_WEBHOOK_URL", "GITHUB_PAT", "spring.datasource.password",
    "AZURE_CREDENTIALS", "HASH_SALT", "VAULT_SECRET_ID",
]  # fmt: skip
PLAIN_NAMES = [
    "DB_HOST", "AUTH_SERVICE_URL", "KEYCLOAK_REALM", "PASSWORD_FILE", "SECRET_NAME", "TOKEN_TTL",
    "PATH", "PROXY_BYPASS", "KEY_VAULT_URI", "OAUTH_TOKEN_URL",
]  # fmt: skip


def places(name, value):
    variable = {"name": name, "value": value}
    documents = [
        {"env": [variable]},
        {"kind": "ConfigMap", "data": {name: value}},
        {"data": {"app.env": f"A=1\nexport {name}={value}\n"}},
        {"data": {"app.yaml": f"app:\n  {name}: |\n    {value}\n"}},
        {"values": f"env:\n- name: {name}\n  value: {value}\n"},
        {"annotations": {"copy": json.dumps({"env": [variable]})}},
    ]
    texts = [
        f"    Environment:\n      {name}:  first\n                {value}\n      NEXT:  1",
        f"    Environment:\n      {name}:\t{value}",
        f"Data\n====\n{name}:\n----\n{value}\n\nBinaryData\n====\n",
        f"  Env:\n    Name:   {name}\n    Value:  {value}",
    ]
    hidden = [json.dumps(hide_in_json(one, Redactor())) for one in documents]
    return hidden + [hide_in_text(text) for text in texts]


@pytest.mark.parametrize("name", SECRET_NAMES)
def test_a_plain_word_under_a_secret_name_is_hidden(name):
    assert [shown for shown in places(name, "swordfish") if "swordfish" in shown] == []


@pytest.mark.parametrize("name", PLAIN_NAMES)
def test_ordinary_settings_stay(name):
    assert [shown for shown in places(name, "wrong-value") if "wrong-value" not in shown] == []


@pytest.mark.parametrize(
    "document",
    [
        {"kind": "Secret", "data": {"url": "swordfish"}},
        {"kind": "SecretList", "items": [{"data": {"url": "swordfish"}}]},
        {"credentials": {"db": "swordfish"}},
        {"binaryData": {"store": "swordfish"}},
        {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": "swordfish"}},
        {"args": ["--requirepass", "swordfish"]},
        {"command": ["sh", "-c", "PGPASSWORD=swordfish psql --token swordfish"]},
        {"httpHeaders": [{"name": "Authorization", "value": "swordfish"}]},
        {"env": [{"name": "URL", "value": "postgres://app:swordfish@db/shop"}]},
        {"env": [{"name": "X", "value": "swordfish9Qx2LmZ7pTr4Wb8"}]},
        {"environmentVariables": [{"name": "X", "secureValue": "swordfish"}]},
        {"parameters": {"adminPassword": {"type": "String", "value": "swordfish"}}},
        {"osProfile": {"customData": "swordfish"}, "accessKeys": {"primaryKey": "swordfish"}},
        {"data": {"a.xml": "<db><password>swordfish</password></db>"}},
    ],
)
def test_other_hiding_places(document):
    assert "swordfish" not in json.dumps(hide_in_json(document, Redactor()))


@pytest.mark.parametrize(
    "text",
    [
        "DB_PASSWORD:  \n              swordfish",
        "URL:  Server=x;Password=sword swordfish;Pooling=true",
        "OPTIONS:  -Xmx1g -Ddb.password=swordfish",
        "CONFIG:  {'password': 'swordfish'}",
        "DATABASE:  root:swordfish@tcp(db:3306)/shop",
        'curl -u admin:swordfish -H "X-Api-Key: swordfish"',
        "Command:\n  mysql\n  -pswordfish",
        "requirepass swordfish",
        "+  password: |\n+    swordfish",
        "db: {password: swordfish, host: x}",
        "secrets:\n  db: swordfish",
        '<add key="DbPassword" value="swordfish"/>',
        "- value: swordfish\n  name: DB_PASSWORD",
        "Annotations:  db-password: swordfish",
    ],
)
def test_other_ways_to_write_a_setting(text):
    assert "swordfish" not in hide_in_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "      DB_PASSWORD:  <set to the key 'password' in secret 'db'>  Optional: false",
        "      API_TOKEN:  $(MISSING)",
        "      API_TOKEN:  \n      NEXT:  1",
        "  token-service:\n    Image:  auth:1",
        "    SecretName:  db-password",
        'Error: secret "db" not found',
        "KeyError: 'DATABASE_URL'",
        "cannot refresh token: EOF",
        "couldn't find key password in Secret shop/db",
    ],
)
def test_references_to_secrets_stay(text):
    assert hide_in_text(text) == text
