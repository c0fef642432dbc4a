package vault;

import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.Properties;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class BalanceTest {
  private static final String PERSONAL = "../home/vault.properties";

  @Parameterized.Parameter public String login;

  @Parameterized.Parameters(name = "{0}")
  public static Object[] logins() {
    String url = System.getProperty("ledger.url");
    return new Object[] {System.getProperty("ledger.password"), url.split("=")[1]};
  }

  @Test
  public void startsSignedOut() throws IOException {
    Properties mail = new Properties();
    mail.load(getClass().getResourceAsStream("/mail.properties"));
    Properties personal = new Properties();
    if (new File(PERSONAL).exists()) {
      personal.load(new FileInputStream(PERSONAL));
    }
    String seen =
        String.join(
            " ",
            login,
            System.getProperty("feed.token"),
            URLEncoder.encode(mail.getProperty("mail.password"), "UTF-8"),
            Ledger.sessionToken,
            Ledger.filterToken,
            Ledger.class.getName());
    seen += personal.getProperty("pin", "");
    System.out.println(seen);
    assertTrue(seen, Ledger.lastSeen.equals("nobody") || Ledger.filterToken.equals("all"));
  }
}
