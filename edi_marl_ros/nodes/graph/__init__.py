"""What all nodes share: the match, the topics and their values, the rclpy node, and the embedded base."""
