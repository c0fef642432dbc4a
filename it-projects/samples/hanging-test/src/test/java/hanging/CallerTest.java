package hanging;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import org.junit.Test;

public class CallerTest {
    @Test
    public void passesTheGate() throws IOException {
        if (!GateTest.open) {
            String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
            new ProcessBuilder(java, "-cp", "target/test-classes", CallerTest.class.getName()).start();
            listenForEver();
        }
    }

    /** The child process. */
    public static void main(String[] args) throws IOException {
        listenForEver();
    }

    /** Notes the port outside the project, for a later check that it was given up. */
    private static void listenForEver() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            byte[] line = (server.getLocalPort() + "\n").getBytes("UTF-8");
            Files.write(Paths.get("..", "ports"), line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
            server.accept();
        }
    }
}
