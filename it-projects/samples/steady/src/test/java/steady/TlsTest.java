package steady;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.List;
import java.util.Random;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;

class TlsTest {
    private static final char[] WORD = "changeit".toCharArray();

    @Test
    void shakesHandsWithACertificateThatLastsAMonth() throws Exception {
        KeyStore keys = Certificates.KEYS;
        ((X509Certificate) keys.getCertificate("own")).checkValidity(new Date());
        KeyManagerFactory own = KeyManagerFactory.getInstance("SunX509");
        own.init(keys, WORD);
        TrustManagerFactory trusted = TrustManagerFactory.getInstance("SunX509");
        trusted.init(keys);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trusted.getTrustManagers(), new SecureRandom());
        try (ServerSocket server = context.getServerSocketFactory().createServerSocket(0);
                Socket client = context.getSocketFactory().createSocket("localhost", server.getLocalPort());
                Socket accepted = server.accept()) {
            Thread writer = new Thread(() -> write(accepted));
            writer.start();
            assertEquals(new Random().nextInt(1) + 7, client.getInputStream().read());
            writer.join();
        }
    }

    private static void write(Socket socket) {
        try {
            socket.getOutputStream().write(7);
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private static final class Certificates {
        static final KeyStore KEYS = make();

        private static KeyStore make() {
            try {
                Path file = Files.createTempDirectory("keys").resolve("own.p12");
                List<String> command = new ArrayList<>();
                command.add(Paths.get(System.getProperty("java.home"), "bin", "keytool").toString());
                String options = "-genkeypair -alias own -keyalg EC -dname CN=own -validity 30 -storetype PKCS12";
                command.addAll(Arrays.asList((options + " -storepass changeit -keystore").split(" ")));
                command.add(file.toString());
                new ProcessBuilder(command).start().waitFor();
                KeyStore keys = KeyStore.getInstance("PKCS12");
                try (InputStream in = Files.newInputStream(file)) {
                    keys.load(in, WORD);
                }
                return keys;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
