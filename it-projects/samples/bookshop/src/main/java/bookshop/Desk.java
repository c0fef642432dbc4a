package bookshop;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

@Service
public class Desk {
  @Autowired private BookRepository books;
  @Autowired private SaleRepository sales;
  @Autowired private Courier courier;
  private int discount;

  @Cacheable(cacheNames = "prices", key = "#p0")
  public int price(String code) {
    return books.findById(code).orElseThrow().pence;
  }

  public void sell(String code) {
    Sale sale = new Sale();
    sale.code = code;
    sales.save(sale);
  }

  public boolean delivers() {
    return !courier.isOnStrike();
  }

  public int getDiscount() {
    return discount;
  }

  public void setDiscount(int discount) {
    this.discount = discount;
  }
}
