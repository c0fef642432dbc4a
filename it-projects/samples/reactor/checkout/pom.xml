<?xml version="1.0" encoding="UTF-8"?>
<!-- Needs its siblings. Its victim fails in the build's order, and passes when Surefire runs it again. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>reactor</artifactId>
    <version>1</version>
  </parent>
  <artifactId>checkout</artifactId>

  <dependencies>
    <dependency>
      <groupId>samples</groupId>
      <artifactId>base</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>samples</groupId>
      <artifactId>base</artifactId>
      <version>1</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>samples</groupId>
      <artifactId>untested</artifactId>
      <version>1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <rerunFailingTestsCount>2</rerunFailingTestsCount>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
