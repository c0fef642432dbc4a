<?xml version="1.0" encoding="UTF-8"?>
<!-- Translates a Maven project and its Surefire settings into one request for the engine. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flaky</groupId>
    <artifactId>flaky-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>flaky-maven-plugin</artifactId>
  <packaging>maven-plugin</packaging>
  <name>flaky</name>
  <description>Finds flaky tests, names the test to blame, and writes a verified patch.</description>

  <prerequisites>
    <maven>${oldest.maven}</maven>
  </prerequisites>

  <properties>
    <oldest.maven>3.6.3</oldest.maven>
    <plugin.tools>3.15.1</plugin.tools>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.flaky</groupId>
      <artifactId>flaky-shim</artifactId>
    </dependency>
    <dependency>
      <groupId>org.codehaus.plexus</groupId>
      <artifactId>plexus-utils</artifactId>
      <version>3.6.0</version>
    </dependency>

    <dependency>
      <groupId>org.apache.maven</groupId>
      <artifactId>maven-core</artifactId>
      <version>${oldest.maven}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.maven.plugin-tools</groupId>
      <artifactId>maven-plugin-annotations</artifactId>
      <version>${plugin.tools}</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-engine</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- Under Maven before 3.9, later versions leave out the prefix, without which pluginGroups finds nothing. -->
        <artifactId>maven-install-plugin</artifactId>
        <version>2.5.2</version>
      </plugin>
      <plugin>
        <artifactId>maven-plugin-plugin</artifactId>
        <version>${plugin.tools}</version>
        <configuration>
          <goalPrefix>flaky</goalPrefix>
          <helpPackageName>dev.flaky.maven</helpPackageName>
          <extractors>
            <extractor>java-annotations</extractor>
          </extractors>
          <mojoDependencies/>
        </configuration>
        <executions>
          <execution>
            <id>help</id>
            <goals>
              <goal>helpmojo</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
