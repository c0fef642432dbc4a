package steady;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Date;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClockTest {
    private static final LocalDate LOADED = LocalDate.now();

    @Test
    void allClocksAgree() {
        LongSupplier reference = System::currentTimeMillis;
        long first = System.currentTimeMillis();
        long[] others = {
            new Date().getTime(),
            Instant.now().toEpochMilli(),
            Calendar.getInstance().getTimeInMillis(),
            Clock.systemUTC().millis(),
            reference.getAsLong()
        };
        long last = System.currentTimeMillis();
        assertTrue(Arrays.stream(others).allMatch(other -> first <= other && other <= last));
    }

    @Test
    void aSleepTakesTime() throws InterruptedException {
        long before = System.currentTimeMillis();
        Thread.sleep(2);
        assertTrue(System.currentTimeMillis() > before);
    }

    @Test
    void waitsForTheNextMillisecond() {
        long before = System.currentTimeMillis();
        long now = before;
        while (now == before) {
            now = System.currentTimeMillis();
        }
        assertTrue(now > before);
    }

    @Test
    void aFixedClockStaysFixed() {
        assertEquals("1970-01-01", LocalDate.now(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)).toString());
    }

    @Test
    void theClassWasLoadedToday() {
        assertTrue(Math.abs(LocalDate.now().toEpochDay() - LOADED.toEpochDay()) <= 1);
    }

    @Test
    void tomorrowFollowsToday() {
        LocalDateTime now = LocalDateTime.now();
        assertTrue(now.plusDays(1).isAfter(now));
    }

    @Test
    void aTimerKeepsItsDate() throws InterruptedException {
        CountDownLatch rang = new CountDownLatch(1);
        Timer timer = new Timer(true);
        TimerTask ring = new TimerTask() {
            @Override
            public void run() {
                rang.countDown();
            }
        };
        timer.schedule(ring, new Date(System.currentTimeMillis() + 5));
        assertTrue(rang.await(30, TimeUnit.SECONDS));
        timer.cancel();
    }

    @Test
    void aNewFileIsYoungerThanAMonth(@TempDir Path folder) throws IOException {
        File file = Files.createFile(folder.resolve("new")).toFile();
        assertTrue(System.currentTimeMillis() - file.lastModified() < TimeUnit.DAYS.toMillis(30));
    }

    @Test
    void aNewPathIsYoungerThanAWeek(@TempDir Path folder) throws IOException {
        Instant written = Files.getLastModifiedTime(Files.createFile(folder.resolve("new"))).toInstant();
        assertTrue(Duration.between(written, Instant.now()).toDays() < 7);
    }
}
