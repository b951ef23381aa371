"""A stand-in for sshd that leads to one Unix socket, whatever command is asked for, and gives no shell.

usage: libvirt_ssh.py HOST_KEY AUTHORIZED_PUBLIC_KEY SOCKET    prints its port on loopback
"""
import contextlib
import logging
import select
import socket
import socketserver
import sys

import paramiko

host_key = paramiko.Ed25519Key(filename=sys.argv[1])
authorized = open(sys.argv[2]).read().split()[1]
logging.disable()


class Policy(paramiko.ServerInterface):
    def get_allowed_auths(self, username):
        return "publickey"

    def check_auth_publickey(self, username, key):
        return paramiko.AUTH_SUCCESSFUL if key.get_base64() == authorized else paramiko.AUTH_FAILED

    def check_channel_request(self, kind, chanid):
        return paramiko.OPEN_SUCCEEDED

    def check_channel_exec_request(self, channel, command):
        return True


class Session(socketserver.BaseRequestHandler):
    def handle(self):
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        hung_up = contextlib.suppress(EOFError, OSError, paramiko.SSHException)
        with hung_up, paramiko.Transport(self.request) as transport, socket.socket(socket.AF_UNIX) as daemon:
            transport.add_server_key(host_key)
            transport.start_server(server=Policy())
            channel = transport.accept(60)
            daemon.connect(sys.argv[3])
            while channel:
                source = select.select([channel, daemon], [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    return
                (daemon if source is channel else channel).sendall(data)


server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Session)
print(server.server_address[1], flush=True)
server.serve_forever()
