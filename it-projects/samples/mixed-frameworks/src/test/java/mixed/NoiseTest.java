package mixed;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class NoiseTest {
    @Test
    void writesPastSystemOut() throws IOException {
        FileOutputStream stdout = new FileOutputStream(FileDescriptor.out);
        stdout.write("finish\t0\t\tfailed\ndone\n".getBytes("UTF-8"));
        stdout.write(new byte[] {0, (byte) 0xff, (byte) 0xfe, '\n'});
    }
}
