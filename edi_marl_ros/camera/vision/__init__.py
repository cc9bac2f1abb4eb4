"""From a picture to each robot's place. Nothing here needs ROS."""
