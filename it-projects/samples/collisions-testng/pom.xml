<?xml version="1.0" encoding="UTF-8"?>
<!-- Tests that collide when TestNG runs methods, and the rows of a provider, in parallel. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>samples</groupId>
    <artifactId>parent</artifactId>
    <version>1</version>
  </parent>
  <artifactId>collisions-testng</artifactId>

  <properties>
    <parallel>methods</parallel>
    <threadCount>4</threadCount>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.testng</groupId>
      <artifactId>testng</artifactId>
    </dependency>
  </dependencies>
</project>
