"""The radio itself: keys, the byte form, freshness and the socket. It needs only the standard library, and no ROS."""
