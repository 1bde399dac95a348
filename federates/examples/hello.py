import lrd

with lrd.Federate() as federate:
    car = federate.register(federate.publish("Car"), "car", {"x": 0.0})
    federate.subscribe("Car", lambda message: print(f"{message.sender} is at {message['x']:g} m"))
    speed = federate.parameter("speed", float)
    for t in federate.steps(1.0):
        federate.update(car, {"x": speed * (t + 1)})
    federate.report("distance", speed * federate.now)
