"""The screens that set up radios, pads and the keyboard."""
