version: "2"
linters:
  default: none
  enable: [godot, govet, lll, nlreturn, revive, staticcheck, thelper, wsl_v5]
  settings:
    revive:
      rules: [{name: unused-parameter}, {name: unreachable-code}, {name: empty-lines}, {name: early-return}]
formatters:
  enable: [gofmt, gofumpt]
