<?xml version="1.0" encoding="UTF-8"?>
<!-- Maven builds the Gradle plugin too, so that one build lints, installs and releases everything. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flaky</groupId>
    <artifactId>flaky-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>flaky-gradle-plugin</artifactId>
  <name>flaky Gradle plugin</name>

  <dependencies>
    <dependency>
      <groupId>dev.flaky</groupId>
      <artifactId>flaky-shim</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.gradleplugins</groupId>
      <artifactId>gradle-api</artifactId>
      <version>8.11.1</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Gradle's signatures mention these two. -->
    <dependency>
      <groupId>org.codehaus.groovy</groupId>
      <artifactId>groovy</artifactId>
      <version>3.0.22</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>javax.inject</groupId>
      <artifactId>javax.inject</artifactId>
      <version>1</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
