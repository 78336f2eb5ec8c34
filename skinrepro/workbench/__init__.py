"""What a researcher drives by hand: a training with live curves, and the editor that corrects masks."""
