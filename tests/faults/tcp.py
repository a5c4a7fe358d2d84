"""TCP in memory, on a `World`'s clock and queues. Parties call, shake hands and meet over it."""

from contextlib import AbstractContextManager
from functools import partial
from itertools import count

from twisted.internet import error
from twisted.python.failure import Failure


class Network:
    def __init__(self, world):
        self.world, self.numbers = world, count()
        self.ports, self.connections = {}, set()

    @property
    def holders(self):
        """The parties that have a port or a connection open."""
        return {each.party for each in (*self.ports.values(), *self.connections)}


class Listener(AbstractContextManager):
    """In place of a socket, so that a party opens no real one."""

    family = None

    def __init__(self, port):
        self._port = port

    def fileno(self):
        return self._port

    def setblocking(self, flag):
        pass

    def __exit__(self, *exception):
        pass


class Reactor:
    """One party's. All addresses are those of one host."""

    def __init__(self, network, party):
        self._network, self._party = network, party
        self.seconds, self.callLater = network.world.clock.seconds, network.world.clock.callLater

    def adoptStreamPort(self, number, family, factory):
        assert number not in self._network.ports, "the port is in use"
        self._network.ports[number] = _Port(self._network, self._party, number, factory)
        return self._network.ports[number]

    def connectTCP(self, host, number, factory, timeout):
        return _Call(self._network, self._party, number, factory)


class _Port:
    def __init__(self, network, party, number, factory):
        self._ports, self._number = network.ports, number
        self.party, self.factory = party, factory

    @property
    def listening(self):
        return self._ports.get(self._number) is self

    def stopListening(self):
        del self._ports[self._number]


class _Call:
    def __init__(self, network, party, number, factory):
        self._network, self._party, self._stopped = network, party, False
        network.world.post(party, f"call to {number}", partial(self._dial, number, factory))

    def stopConnecting(self):
        self._stopped = True

    def _dial(self, number, factory):
        if self._stopped:
            return
        if (port := self._network.ports.get(number)) is None:
            factory.clientConnectionFailed(self, Failure(error.ConnectionRefusedError()))
            return
        caller, callee = _End(self._network, self._party), _End(self._network, port.party)
        caller.peer, callee.peer = callee, caller
        callee.post(lambda: callee.begin(port.factory) if port.listening else callee.end())
        caller.begin(factory)


class _End:
    """A transport, and its socket, which always has room."""

    def __init__(self, network, party):
        self.party, self.peer = party, None
        self._post = partial(network.world.post, party)
        self.post = partial(self._post, f"connection {next(network.numbers)}")
        self._open, self._protocol, self._reading = network.connections, None, True
        self._open.add(self)

    def begin(self, factory):
        self._protocol = factory.buildProtocol(None)
        self._protocol.makeConnection(self)

    def end(self):
        if self in self._open:
            self._open.remove(self)
            self._reading = False
            self.peer.post(self.peer.end)
            if self._protocol is not None:
                self._protocol.connectionLost(Failure(error.ConnectionDone()))

    def _receive(self, data):
        if self._reading:
            self._protocol.dataReceived(data)

    # What a protocol calls.

    def getHandle(self):
        return self

    def send(self, data):
        self.peer.post(partial(self.peer._receive, data))
        return len(data)

    def getsockopt(self, *arguments):
        raise OSError("no system knows this connection")

    def loseConnection(self):
        self._reading = False
        self._post("engine", self.end)

    abortConnection = loseConnection

    def connectionLost(self, reason):
        self.end()

    def _ignore(self, *arguments):
        pass

    setTcpNoDelay = setTcpKeepAlive = registerProducer = unregisterProducer = _ignore
