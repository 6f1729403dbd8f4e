"""Setting up radios, pads and the keyboard."""
