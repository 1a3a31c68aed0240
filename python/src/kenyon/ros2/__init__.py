"""Kenyon as a ROS 2 node that maps places, and teaches and repeats a route. It needs rclpy from your own ROS.

    python -m kenyon.ros2 --ros-args -p memory:=trail.kmem -p fov:=70 -r image:=/camera/image_raw
    python -m kenyon.ros2.simulator

The second command starts a simulated robot for the node to drive. docs/reference/robots.md lists the topics,
services and parameters.
"""
