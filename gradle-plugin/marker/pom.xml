<?xml version="1.0" encoding="UTF-8"?>
<!-- The plugin marker: Gradle turns the id dev.flaky into these coordinates. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flaky</groupId>
    <artifactId>flaky-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>dev.flaky.gradle.plugin</artifactId>
  <packaging>pom</packaging>
  <name>flaky Gradle plugin marker</name>

  <dependencies>
    <dependency>
      <groupId>dev.flaky</groupId>
      <artifactId>flaky-gradle-plugin</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
