<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests whose names, messages, output and state hold secrets. All of them are made up. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>secrets</artifactId>

  <dependencies>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <ledger.password>amber-lynx-17</ledger.password>
            <ledger.url>jdbc:h2:mem:ledger;password=olive-crane-28</ledger.url>
            <admin.password>vault</admin.password>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
