package races;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.BeforeClass;
import org.junit.Test;

public class EchoTest {
    private static final InetAddress HERE = InetAddress.getLoopbackAddress();
    private static volatile int port;

    @BeforeClass
    public static void startServer() throws InterruptedException {
        port = 0;
        Thread server = new Thread(EchoTest::serve);
        server.setDaemon(true);
        server.start();
        Thread.sleep(200);
    }

    @Test
    public void echoesAOne() throws IOException {
        assertEquals(1, echo(1));
    }

    @Test
    public void echoesATwo() throws IOException {
        assertEquals(2, echo(2));
    }

    private static int echo(int value) throws IOException {
        try (Socket client = new Socket(HERE, port)) {
            client.getOutputStream().write(value);
            return client.getInputStream().read();
        }
    }

    private static void serve() {
        try (ServerSocket server = new ServerSocket(0, 5, HERE)) {
            port = server.getLocalPort();
            while (true) {
                try (Socket client = server.accept()) {
                    client.getOutputStream().write(client.getInputStream().read());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
