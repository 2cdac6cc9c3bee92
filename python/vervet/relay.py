"""The command that `vervet test` starts. It passes each request to the process that holds the user's class."""
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(sys.argv[1])
        replies = connection.makefile("rb")
        for request in sys.stdin.buffer:
            connection.sendall(request)
            sys.stdout.buffer.write(replies.readline())
            sys.stdout.buffer.flush()
