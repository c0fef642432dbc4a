package ledger;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

public final class Ledger {
  public static Connection connect() throws SQLException {
    return DriverManager.getConnection(System.getProperty("ledger.url", "jdbc:h2:mem:ledger;DB_CLOSE_DELAY=-1"));
  }

  public static void run(String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public static void open(String owner, int deposit) throws SQLException {
    try (Connection connection = connect();
        PreparedStatement account = connection.prepareStatement("insert into account (owner) values (?)");
        PreparedStatement entry = connection.prepareStatement("insert into entry (account, pence) select max(id), ? from account")) {
      connection.setAutoCommit(false);
      account.setString(1, owner);
      account.executeUpdate();
      entry.setInt(1, deposit);
      entry.executeUpdate();
      connection.commit();
    }
  }

  public static List<String> column(String query) throws SQLException {
    List<String> values = new ArrayList<>();
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        values.add(rows.getString(1));
      }
    }
    return values;
  }
}
