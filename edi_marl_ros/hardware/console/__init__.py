"""The operator's console: a screen and keys that know no ROS, and a link to the supervisor."""
