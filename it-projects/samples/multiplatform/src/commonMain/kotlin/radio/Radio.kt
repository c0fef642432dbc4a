package radio

object Radio {
    var volume = 5
}
