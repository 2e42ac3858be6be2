import ttaudio

partner = ttaudio.Partner(gestures=3, seed=0)  # 2 to 8 gestures
gesture = 0
for exchange in range(40):
    copied = partner.answer(gesture) == gesture
    gesture = gesture if copied else exchange**2 % 7 % 3  # repeat when copied, otherwise wander

print(partner.findings())  # [Finding(history, test, chance), ...]
psr = partner.grounding.psr
print(psr.core_tests, psr.state)
print(psr.predict(((0, gesture),) * 5))  # copied five times, I repeat five times
