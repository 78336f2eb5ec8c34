"""Our `compare`: register two visits on their skin, and measure what changed. It is from neither paper."""
