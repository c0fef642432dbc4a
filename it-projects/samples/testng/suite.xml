<?xml version="1.0" encoding="UTF-8"?>
<suite name="library">
  <test name="desk">
    <classes>
      <class name="library.OpeningTest"/>
      <class name="library.LoanTest"/>
      <class name="library.ShelfTest">
        <methods>
          <include name="lacks"/>
          <include name="stores"/>
        </methods>
      </class>
    </classes>
  </test>
</suite>
