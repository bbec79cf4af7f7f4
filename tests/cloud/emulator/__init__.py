"""AWS and Aliyun on loopback, for tests. `python -m emulator` prints its port."""
