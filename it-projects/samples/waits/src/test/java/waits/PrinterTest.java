package waits;

import static org.hamcrest.CoreMatchers.is;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.Test;

public class PrinterTest {
    private final Printer printer = new Printer();

    @Test
    public void prints() {
        printer.print("one");
        pause();
        int pages = printer.printed();
        assertThat(pages, is(1));
    }

    @Test
    public void printsTwoPages() throws InterruptedException {
        printer.print("one");
        printer.print("two");
        Thread.sleep(80);
        assertEquals(2, printer.printed());
    }

    @Test
    public void scans() throws InterruptedException {
        printer.scan("one");
        Thread.sleep(80);
        assertEquals("one", printer.getScan());
    }

    @Test
    public void saysWhenItIsWarm() throws InterruptedException {
        Runnable listener = mock(Runnable.class);
        printer.warmUp(listener);
        Thread.sleep(150);
        verify(listener).run();
    }

    @Test
    public void signals() throws InterruptedException {
        final CountDownLatch done = new CountDownLatch(1);
        new Thread() {
            @Override
            public void run() {
                done.countDown();
            }
        }.start();
        assertTrue(done.await(80, TimeUnit.MILLISECONDS));
    }

    private static void pause() {
        try {
            Thread.sleep(80);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
