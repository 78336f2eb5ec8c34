"""The networks: Vesal's detector and SkinNet, the shipped compact model, and their training."""
