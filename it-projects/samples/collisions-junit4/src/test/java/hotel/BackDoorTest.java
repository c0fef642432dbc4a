package hotel;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.Test;

public class BackDoorTest {
    private static final int PORT = Integer.getInteger("port", 28_432);

    @Test
    public void listens() throws IOException {
        try (ServerSocket server = new ServerSocket(PORT)) {
            Socket client = new Socket(InetAddress.getLoopbackAddress(), PORT);
            assertTrue(server.accept().isConnected());
            client.close();
        }
    }
}
