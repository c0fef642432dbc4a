package oven

import spock.lang.Shared
import spock.lang.Specification
import spock.lang.Stepwise

@Stepwise
class RecipeTest extends Specification {
    @Shared List<String> bowl = []

    def "adds flour"() {
        expect:
        bowl << "flour"
    }

    def "kneads"() {
        expect:
        bowl == ["flour"]
    }
}
