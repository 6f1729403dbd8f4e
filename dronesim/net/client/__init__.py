"""A pilot's or a spectator's end. A game loop polls it, and it never waits."""
