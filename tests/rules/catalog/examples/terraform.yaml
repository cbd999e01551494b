boxed:
  ran: terraform validate
  same as: validate
  log: |
    ╷
    │ Error: Reference to undeclared input variable
    │
    │   on main.tf line 2, in output "a":
    │    2:   value = var.region
    │
    │ An input variable with the name "region" has not been declared. This
    │ variable can be declared with a variable "region" {} block.
    ╵
  failures:
    - cause: config
      findings:
        - rule: terraform-error
          path: main.tf
          line: 2
          message: Reference to undeclared input variable
          next: terraform validate

fmt:
  ran: terraform fmt -check -diff
  log: |
    main.tf
    --- old/main.tf
    +++ new/main.tf
    @@ -1,3 +1,3 @@
     output "a" {
    -value   = 1
    +  value = 1
     }
  failures:
    - cause: format
      findings:
        - rule: terraform-fmt
          path: main.tf
          message: main.tf is not formatted as terraform fmt would
          next: terraform fmt main.tf

passing:
  ran: terraform validate
  log: |
    Success! The configuration is valid.
  failures: []

validate:
  ran: terraform validate -no-color
  log: |
    Error: Reference to undeclared input variable

      on main.tf line 2, in output "a":
       2:   value = var.region

    An input variable with the name "region" has not been declared. This variable
    can be declared with a variable "region" {} block.
  failures:
    - cause: config
      findings:
        - rule: terraform-error
          path: main.tf
          line: 2
          message: Reference to undeclared input variable
          next: terraform validate

lock:
  ran: terraform apply -auto-approve
  log: |
    ╷
    │ Error: Error acquiring the state lock
    │
    │ Error message: resource temporarily unavailable
    │ open .terraform.tfstate.lock.info: no such file or directory
    │
    │ Terraform acquires a state lock to protect the state from being written
    │ by multiple users at the same time. Please resolve the issue above and try
    │ again. For most commands, you can disable locking with the "-lock=false"
    │ flag, but this is not recommended.
    ╵
  failures:
    - cause: infrastructure
      in_code: false
      findings:
        - rule: terraform-lock
          message: Another run holds Terraform's state lock

provider:
  ran: terraform init -plugin-dir=plugins
  log: |
    Initializing provider plugins found in the configuration...
    - Finding latest version of acme/pay...
    ╷
    │ Error: Failed to query available provider packages
    │
    │ Could not retrieve the list of available versions for provider acme/pay:
    │ provider registry.terraform.io/acme/pay was not found in any of the search
    │ locations
    │
    │   - plugins
    ╵
  failures:
    - cause: dependency
      findings:
        - rule: terraform-provider
          message: Failed to query available provider packages
          next: terraform init

fmt-list:
  ran: terraform fmt -check
  same as: fmt
  log: |
    main.tf
  failures:
    - cause: format
      findings:
        - rule: terraform-fmt-list
          path: main.tf
          message: main.tf is not formatted as terraform fmt would
          next: terraform fmt main.tf
