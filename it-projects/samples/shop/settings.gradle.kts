pluginManagement {
    repositories {
        mavenLocal()
    }
}

rootProject.name = "shop"
