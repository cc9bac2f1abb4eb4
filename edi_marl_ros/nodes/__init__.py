"""The ROS 2 graph: plain classes that play over a bus of topics, and the thin rclpy shells around them."""
