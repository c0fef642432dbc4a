package hotel;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;

class FrontDoorTest {
    private static final int PORT = Integer.getInteger("port", 28_431);

    @Test
    void listens() throws IOException {
        try (ServerSocket server = new ServerSocket(PORT)) {
            Socket client = new Socket(InetAddress.getLoopbackAddress(), PORT);
            assertTrue(server.accept().isConnected());
            client.close();
        }
    }
}
