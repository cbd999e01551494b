build:
  ran: dotnet build --disable-build-servers
  log: |2
      Determining projects to restore...
      Restored /home/runner/work/shop/shop/Shop.csproj (in 58 ms).
    /home/runner/work/shop/shop/Cart.cs(1,29): error CS0103: The name 'totl' does not exist in the current context [/home/runner/work/shop/shop/Shop.csproj]

    Build FAILED.

    /home/runner/work/shop/shop/Cart.cs(1,29): error CS0103: The name 'totl' does not exist in the current context [/home/runner/work/shop/shop/Shop.csproj]
        0 Warning(s)
        1 Error(s)

    Time Elapsed 00:00:02.04
  failures:
    - cause: compile
      findings:
        - rule: dotnet-compile
          path: Cart.cs
          line: 1
          message: CS0103 The name 'totl' does not exist in the current context
          next: dotnet build

format:
  ran: dotnet format whitespace --folder --verify-no-changes
  log: |
    /home/runner/work/shop/shop/Cart.cs(1,7): error WHITESPACE: Fix whitespace formatting. Delete 1 characters. [/home/runner/work/shop/shop/]
  failures:
    - cause: format
      findings:
        - rule: dotnet-format
          path: Cart.cs
          line: 1
          message: WHITESPACE Fix whitespace formatting. Delete 1 characters.
          next: dotnet format

msbuild:
  ran: dotnet build Shop.csproj
  log: |
    MSBUILD : error MSB1009: Project file does not exist.
    Switch: Shop.csproj
  failures:
    - cause: config
      findings:
        - rule: msbuild-error
          message: MSB1009 Project file does not exist.
          next: dotnet build

restore:
  ran: dotnet restore --disable-build-servers
  log: |2
      Determining projects to restore...
    /home/runner/work/shop/shop/Shop.csproj : error NU1101: Unable to find package Pay. No packages exist with this id in source(s): local
      Failed to restore /home/runner/work/shop/shop/Shop.csproj (in 75 ms).
  failures:
    - cause: dependency
      findings:
        - rule: nuget-restore
          path: Shop.csproj
          message: 'NU1101 Unable to find package Pay. No packages exist with this id in source(s): local'
          next: dotnet restore

test:
  written: after the tool's source or public logs
  log: |2
      Failed Shop.CartTests.Adds [3 ms]
      Error Message:
       Assert.Equal() Failure: Values differ
      Stack Trace:
         at Shop.CartTests.Adds() in /home/runner/work/shop/shop/CartTests.cs:line 8

    Failed!  - Failed:     1, Passed:     0, Skipped:     0, Total:     1, Duration: 3 ms - Shop.dll (net8.0)
  failures:
    - cause: test
      findings:
        - rule: dotnet-test
          path: CartTests.cs
          line: 8
          message: 'Shop.CartTests.Adds failed: Assert.Equal() Failure: Values differ'
          next: dotnet test --filter 'FullyQualifiedName~Shop.CartTests.Adds'

xunit-console:
  written: after the tool's source or public logs
  log: |2
        Shop.CartTests.Adds [FAIL]
          Assert.Equal() Failure
  failures:
    - cause: test
      findings:
        - rule: xunit-failed
          message: 'Shop.CartTests.Adds failed: Assert.Equal() Failure'
          next: dotnet test --filter 'FullyQualifiedName~Shop.CartTests.Adds'

analyzer:
  ran: dotnet build --disable-build-servers
  log: |2
      Determining projects to restore...
      Restored /home/runner/work/shop/shop/Shop.csproj (in 330 ms).
    /home/runner/work/shop/shop/Cart.cs(3,16): error CA1822: Member 'Total' does not access instance data and can be marked as static (https://learn.microsoft.com/dotnet/fundamentals/code-analysis/quality-rules/ca1822) [/home/runner/work/shop/shop/Shop.csproj]

    Build FAILED.

    /home/runner/work/shop/shop/Cart.cs(3,16): error CA1822: Member 'Total' does not access instance data and can be marked as static (https://learn.microsoft.com/dotnet/fundamentals/code-analysis/quality-rules/ca1822) [/home/runner/work/shop/shop/Shop.csproj]
        0 Warning(s)
        1 Error(s)

    Time Elapsed 00:00:11.03
  failures:
    - cause: lint
      findings:
        - rule: dotnet-analyzer
          message: CA1822 Member 'Total' does not access instance data and can be marked as static (https://learn.microsoft.com/dotnet/fundamentals/code-analysis/quality-rules/ca1822)
          path: Cart.cs
          line: 3
          next: dotnet build
