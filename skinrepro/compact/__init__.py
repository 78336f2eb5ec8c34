"""The compact network that ships with the kit as the `default` method. It is ours, from neither paper."""
