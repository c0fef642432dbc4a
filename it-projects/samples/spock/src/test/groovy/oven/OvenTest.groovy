package oven

import spock.lang.Specification

class OvenTest extends Specification {
    static int degrees = 20

    def "is cooler than #limit degrees"() {
        expect:
        degrees < limit

        where:
        limit << [100, 300]
    }

    def "heats up"() {
        when:
        degrees = 200

        then:
        degrees == 200
    }
}
