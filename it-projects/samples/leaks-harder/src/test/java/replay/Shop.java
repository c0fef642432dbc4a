package replay;

final class Shop {
  static {
    Table.run("tea;jam");
  }

  static boolean sells(String item) {
    return Table.has(item);
  }
}
