package bookshop;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Book {
  @Id public String code;
  public int pence;
}
