"""A strict stand-in for Webots and its ROS 2 driver, with MuJoCo for the physics."""
