package waits;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.AfterClass;
import org.junit.BeforeClass;
import org.junit.Test;

public class ServerTest {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static volatile ServerSocket server;

    @BeforeClass
    public static void startServer() throws InterruptedException {
        new Thread() {
            @Override
            public void run() {
                try {
                    server = new ServerSocket(0, 5, LOOPBACK);
                    while (true) {
                        try (Socket client = server.accept()) {
                            client.getOutputStream().write(7);
                        }
                    }
                } catch (IOException closed) {
                    // The tests are over.
                }
            }
        }.start();
        Thread.sleep(80);
    }

    @AfterClass
    public static void stopServer() throws IOException {
        if (server != null) {
            server.close();
        }
    }

    @Test
    public void greets() throws IOException {
        try (Socket socket = new Socket(LOOPBACK, server.getLocalPort())) {
            socket.setSoTimeout(2000);
            assertEquals(7, socket.getInputStream().read());
        }
    }
}
