package bakery;

import org.junit.platform.suite.api.ConfigurationParameter;
import org.junit.platform.suite.api.IncludeEngines;
import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

@Suite
@IncludeEngines("cucumber")
@SelectPackages("bakery")
@ConfigurationParameter(key = "cucumber.glue", value = "bakery")
class FeaturesTest {}
