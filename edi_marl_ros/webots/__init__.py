"""The Webots base: the world writer, two driver plugins, and the checks and actions of a launch."""
