package unlucky;

import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class SocketTest {
    private static final int PORT = 28_761;

    @Test
    void servesAFixedPort() throws IOException {
        try (ServerSocket server = new ServerSocket(PORT);
                Socket client = new Socket("localhost", PORT)) {
            assertTrue(server.isBound() && client.isConnected());
        }
    }

    @Test
    void servesAFreePort() throws IOException {
        int port = freePort();
        try (ServerSocket server = new ServerSocket(port);
                Socket client = new Socket("localhost", port)) {
            assertTrue(server.isBound() && client.isConnected());
        }
    }

    /** The build's own hosts file stands in for the network. Java 8 reads none. */
    @Test
    void findsTheServerOfRates() throws IOException {
        assumeFalse(System.getProperty("java.version").startsWith("1."));
        assertNotNull(InetAddress.getByName("rates.example"));
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0)) {
            return probe.getLocalPort();
        }
    }
}
