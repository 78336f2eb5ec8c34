"""What all the networks share: one training loop, devices, augmentation and weights files."""
