"""What the window holds, as small subjects that pages subscribe to."""
