# A workspace that lists this project with `import: true` gets its west commands.
manifest:
  version: "0.13"
  self:
    west-commands: zephyr/west/commands.yml
