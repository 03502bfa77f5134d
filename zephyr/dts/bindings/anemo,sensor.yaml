description: |
  A sensor channel that Anemo samples and records as a counter.

    supply {
        compatible = "anemo,sensor";
        sensor = <&ina219>;
        channel = "current";
    };

compatible: "anemo,sensor"

properties:
  sensor:
    type: phandle
    required: true
  channel:
    type: string
    required: true
    description: A member of enum sensor_channel without SENSOR_CHAN_, in any letter case.
  label:
    type: string
    description: The counter's name. The default is the node's.
