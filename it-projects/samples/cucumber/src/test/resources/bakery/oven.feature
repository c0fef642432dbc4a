Feature: Oven

  Scenario: is cold at first
    Then the oven is cold

  Scenario: can be heated
    When the baker heats the oven
